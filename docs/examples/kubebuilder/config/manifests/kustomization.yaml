resources: [bases/timer.clusterserviceversion.yaml, ../default, ../samples]
