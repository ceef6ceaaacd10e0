runtime: inlay
description: What every stack must keep to
version: 1.0.0

transforms:
  - uses: pod-security
    with: {profile: baseline}
    except:
      - name: node-agent
        rules: [privileged]
        reason: it manages the node's devices

  - name: mirror
    uses: images
    level: remediate
    with:
      mirror: {docker.io: mirror.example.com/hub}
