replicas: 1
debug: verbose
annotations: {}
zones: []
database: {host: localhost, password: ""}
