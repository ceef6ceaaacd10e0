replicas: 4
workerProcesses: from-file
