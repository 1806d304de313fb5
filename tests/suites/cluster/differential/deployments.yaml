apiVersion: apps/v1
kind: Deployment
metadata: {name: bakery, labels: {example.com/tier: control}}
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: bakery}
    matchExpressions: [{key: tier, operator: In, values: [control]}, {key: retired, operator: DoesNotExist}]
  template:
    metadata:
      labels: {app: bakery, tier: control, app.kubernetes.io/version: 1.2.3}
      annotations: {example.com/scrape: "true"}
    spec:
      serviceAccountName: kettle
      priorityClassName: system-cluster-critical
      restartPolicy: Always
      terminationGracePeriodSeconds: 10
      imagePullSecrets: [{name: registry}]
      nodeSelector: {kubernetes.io/os: linux}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 2000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [3000]
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - {name: prepare, image: example.com/prepare:1, command: [prepare], volumeMounts: [{name: scratch, mountPath: /tmp}]}
      containers:
        - name: manager
          image: example.com/bakery:1
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          args: [--leader-elect]
          ports: [{name: metrics, containerPort: 8080, protocol: TCP}, {name: health, containerPort: 8081}]
          env:
            - {name: LEVEL, value: "2"}
            - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
            - {name: WATCH, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['olm.targetNamespaces']"}}}
            - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: bakery, key: token, optional: true}}}
            - {name: MODE, valueFrom: {configMapKeyRef: {name: bakery, key: mode}}}
          envFrom: [{prefix: APP_, configMapRef: {name: bakery}}, {secretRef: {name: bakery}}]
          resources:
            requests: {cpu: 100m, memory: 64Mi, ephemeral-storage: 1G}
            limits: {cpu: 1, memory: 128Mi}
          livenessProbe:
            httpGet: {path: /healthz, port: health, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
            initialDelaySeconds: 15
            successThreshold: 1
            terminationGracePeriodSeconds: 5
          readinessProbe: {tcpSocket: {port: 8081}, periodSeconds: 10, successThreshold: 2}
          startupProbe: {exec: {command: [started]}, failureThreshold: 30}
          lifecycle: {preStop: {sleep: {seconds: 5}}, postStart: {exec: {command: [warm]}}}
          securityContext:
            allowPrivilegeEscalation: false
            privileged: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: settings, mountPath: /etc/bakery, subPath: bakery.yaml, readOnly: true}
            - {name: certificate, mountPath: /etc/tls}
        - {name: proxy, image: example.com/proxy:1, readinessProbe: {grpc: {port: 8443}}}
      volumes:
        - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
        - {name: settings, configMap: {name: bakery, items: [{key: settings, path: bakery.yaml, mode: 256}]}}
        - {name: certificate, secret: {secretName: bakery-tls, defaultMode: 420}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: bakery.agent}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      hostPID: true
      hostname: agent
      subdomain: agents
      runtimeClassName: sandbox
      os: {name: linux}
      dnsPolicy: None
      dnsConfig: {nameservers: [10.0.0.10], searches: [example.com], options: [{name: ndots, value: "2"}]}
      hostAliases: [{ip: 10.0.0.11, hostnames: [oven.example.com]}]
      readinessGates: [{conditionType: example.com/warm}]
      securityContext: {sysctls: [{name: kernel.shm_rmid_forced, value: "1"}], appArmorProfile: {type: Unconfined}}
      tolerations:
        - {key: example.com/hot, operator: Equal, value: very, effect: NoExecute, tolerationSeconds: 60}
        - {operator: Exists}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}]
                matchFields: [{key: metadata.name, operator: NotIn, values: [cellar]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: racks, operator: Gt, values: ["2"]}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: agent}}, namespaces: [bakery]}
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 100, podAffinityTerm: {topologyKey: zone, namespaceSelector: {}}}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, minDomains: 2, labelSelector: {matchLabels: {app: agent}}}
      initContainers:
        - {name: sidecar, image: example.com/sidecar:1, restartPolicy: Always, startupProbe: {tcpSocket: {port: 9000}}}
      containers:
        - name: agent
          image: example.com/agent:1
          ports: [{containerPort: 9100, hostPort: 9100}, {containerPort: 9100, hostPort: 9100, protocol: UDP}]
          resources:
            requests: {memory: 1Gi, example.com/oven: 1, hugepages-2Mi: 4Mi}
            limits: {example.com/oven: 1, hugepages-2Mi: 4Mi}
          resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
          securityContext: {privileged: true, runAsGroup: 0, seccompProfile: {type: Localhost, localhostProfile: agent.json}}
          volumeMounts: [{name: host, mountPath: /host, mountPropagation: Bidirectional}]
          volumeDevices: [{name: disk, devicePath: /dev/oven}]
      volumes:
        - {name: host, hostPath: {path: /var/lib, type: Directory}}
        - {name: disk, persistentVolumeClaim: {claimName: disk}}
        - {name: share, nfs: {server: nfs.example.com, path: /share}}
        - {name: store, csi: {driver: store.example.com}}
        - name: spare
          ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
        - name: identity
          projected:
            sources:
              - serviceAccountToken: {path: token, expirationSeconds: 3600}
              - configMap: {name: roots, items: [{key: ca.crt, path: ca.crt}]}
              - downwardAPI:
                  items:
                    - {path: labels, fieldRef: {fieldPath: metadata.labels}}
                    - {path: cpu, resourceFieldRef: {containerName: agent, resource: requests.cpu, divisor: 1m}}
---
# Parts that the seeds lack.
pods:
  - {containers: [], activeDeadlineSeconds: 60, shareProcessNamespace: true, hostUsers: false, restartPolicy: Never}
  - {volumes: [], nodeName: cellar, hostIPC: true, preemptionPolicy: Never, os: {name: windows}}
mounts:
  - {mountPath: /a, subPathExpr: $(POD), recursiveReadOnly: Enabled}
