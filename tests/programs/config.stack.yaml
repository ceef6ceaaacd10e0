config:
  config:replicas: 5
  config:big: 12345678
  config:zones: [a, b]
  config:digits: "123"
  config:free: "2000000"
