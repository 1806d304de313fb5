apiVersion: kettle.example.com/v1
kind: Kettle
metadata:
  name: green-tea
spec:
  litres: 1
  celsius: 80
