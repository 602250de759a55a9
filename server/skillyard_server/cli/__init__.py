"""The `skillyard` command. It only translates and delegates."""

import os

# gRPC and the model libraries read these as they are imported. Each would talk over our messages.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
# numpy's products are small, and its idle threads would spin on the cores that the models need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
