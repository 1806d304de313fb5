resources: [base.yaml, ../default, ../samples]
