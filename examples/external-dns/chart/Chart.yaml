apiVersion: v2
name: external-dns
description: The outline of a DNS controller
version: 0.1.0
appVersion: v0.21.0
