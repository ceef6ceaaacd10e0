apiVersion: v2
name: worker
description: A worker that puts its values in all the usual places
version: 0.1.0
