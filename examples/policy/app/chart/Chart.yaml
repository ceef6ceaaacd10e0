apiVersion: v2
name: app
description: One Deployment for each key of `privileged`
version: 0.1.0
