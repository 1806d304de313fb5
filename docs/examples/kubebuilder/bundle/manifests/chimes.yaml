# Kept by hand: nothing under config/ gives it.
apiVersion: v1
kind: ConfigMap
metadata: {name: timer-chimes}
data: {done: ding}
