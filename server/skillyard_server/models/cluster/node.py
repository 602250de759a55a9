"""Joins this process to a Ray cluster, which takes a node of that cluster on this machine."""

import logging

import psutil
import ray


def join(address: str) -> None:
    if ray.is_initialized():
        return
    if address == "local":  # Ray would start a head, which looks up the clouds' metadata servers.
        raise ValueError("give the address of a running cluster")
    # Ray would look for one for a minute, and then blame the head. Ray Client needs none.
    names = (process.info["name"] for process in psutil.process_iter(["name"]))
    if "://" not in address and "raylet" not in names:
        head = "HEAD:6379" if address == "auto" else address
        raise ConnectionError(
            "this machine is no node of the cluster; "
            f"run `ray start --address {head} --num-cpus 0 --num-gpus 0` here first"
        )
    ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
