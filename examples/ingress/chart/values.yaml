replicas: 1
workerProcesses: auto
