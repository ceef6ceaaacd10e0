module foreign

go 1.24

require inlay v0.0.0

replace inlay => ../../../guest-sdk/go
