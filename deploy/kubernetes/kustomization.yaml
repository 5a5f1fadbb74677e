apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - coordinator.yaml
  - workers.yaml
# Set newName and newTag to where you pushed the images of deploy/docker/Dockerfile.
images:
  - name: elomill-coordinator
    newName: registry.example/elomill-coordinator
    newTag: 0.2.0
  - name: elomill-worker
    newName: registry.example/elomill-worker
    newTag: 0.2.0
