apiVersion: kitchen.example.com/v1
kind: Timer
metadata: {name: soft-boiled}
spec: {minutes: 6}
