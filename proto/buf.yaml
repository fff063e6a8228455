version: v2
lint:
  use: [STANDARD]
breaking:
  # The strictest: programs import the stubs by file and by name, so moving or renaming breaks them too.
  use: [FILE]
