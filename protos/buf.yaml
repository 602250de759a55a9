version: v2
lint:
  use: [STANDARD, COMMENTS]
  # The folder is the Python package of the stubs; `skillyard` itself is the SDK's.
  except: [PACKAGE_DIRECTORY_MATCH]
breaking:
  use: [FILE]
