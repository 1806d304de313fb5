apiVersion: v1
kind: Service
metadata: {name: bakery-metrics, labels: {app: bakery}, annotations: {example.com/scrape: "true"}}
spec:
  type: ClusterIP
  selector: {app: bakery}
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  internalTrafficPolicy: Cluster
  ipFamilyPolicy: SingleStack
  ipFamilies: [IPv4]
  ports:
    - {name: https, port: 8443, targetPort: metrics, protocol: TCP, appProtocol: https}
    - {name: dns, port: 53, targetPort: 5353, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: bakery-peers}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {app: bakery}}
---
apiVersion: v1
kind: Service
metadata: {name: bakery-shop}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  allocateLoadBalancerNodePorts: false
  loadBalancerClass: example.com/internal
  loadBalancerSourceRanges: [10.0.0.0/8]
  externalIPs: [192.0.2.7]
  trafficDistribution: PreferClose
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: bakery-door}
spec: {type: NodePort, ports: [{port: 80, targetPort: 8080, nodePort: 30080}]}
---
apiVersion: v1
kind: Service
metadata: {name: mill}
spec: {type: ExternalName, externalName: mill.example.com}
