apiVersion: v2
name: web
description: A web server, and telemetry that its values cannot turn off
version: 0.1.0
