replicas: 1
annotations: {}
zones: []
database: {host: localhost, password: ""}
