version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  # The service is `Gym`, not `GymService`.
  except: [SERVICE_SUFFIX]
breaking:
  use: [FILE]
