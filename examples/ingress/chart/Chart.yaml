apiVersion: v2
name: ingress
description: The outline of an ingress controller, with no value for annotations or the image's tag
version: 0.1.0
appVersion: 2.3.1
