"""Moves a loaded 4-bit model to integer products, if they agree with the plain path."""

import ctypes
import logging

import torch

from skillyard_server.models.attention import Segment
from skillyard_server.models.integer import avx2
from skillyard_server.models.integer.passes import IntegerDecoder, IntegerHead
from skillyard_server.models.language_model import Forward, Head, LanguageModel
from skillyard_server.models.maxsim import background

log = logging.getLogger("skillyard")

# The median token's error in its logits, over their spread. Rounding gives a few hundredths.
_TOLERANCE = 0.15
_CHECKED_TOKENS = 32
_C = ctypes.CDLL(None)


@torch.inference_mode()
def use_integers(model: LanguageModel) -> bool:
    """The plain layers are then dropped, so that the weights are held once."""
    ids = model.tokenizer.encode("\n".join(background()))[:_CHECKED_TOKENS]
    plain = model.all_logits(model.states([Segment(ids)]))
    ways = {"our AVX2 kernel": _by_our_kernel} if avx2.is_suited() else {}
    for name, prepared in (ways | {"ONNX Runtime": _by_the_graph}).items():
        try:
            decoder, head = prepared(model)
            first, past = decoder([Segment(ids[: len(ids) // 2])], True)
            rest, _ = decoder([Segment(ids[len(ids) // 2 :], past)], False)
            fast = head(torch.cat([first, rest]))
            error = ((fast - plain).std(1) / plain.std(1)).median()
            if not error <= _TOLERANCE:
                raise ValueError(f"they are off by {error:.2g}, where {_TOLERANCE} is allowed")
        except Exception as fault:  # ONNX Runtime's errors have no common base.
            log.warning("integer products by %s are off: %s", name, fault)
            continue
        log.info("integer products by %s match the plain path, within %.2g", name, error)
        model.forward, model.all_logits = decoder, head
        model.decoder.layers.clear()
        if trim := getattr(_C, "malloc_trim", None):
            trim(0)  # glibc would keep the pages of the weights' two earlier copies.
        return True
    return False


def _by_our_kernel(model: LanguageModel) -> tuple[Forward, Head]:
    return avx2.avx2_decoder(model.decoder), avx2.Avx2Linear.of(model.head)


def _by_the_graph(model: LanguageModel) -> tuple[Forward, Head]:
    return IntegerDecoder(model.decoder), IntegerHead(model.head, model.decoder.embedding.shape[1])


def leave_the_cores_to_the_graph(model: LanguageModel) -> None:
    """After each of PyTorch's small steps, its idle threads would spin through the graph's next.

    Unlike `torch.set_num_threads`, this holds for the calling thread alone.
    """
    limit = getattr(_C, "omp_set_num_threads", None)
    if limit and isinstance(model.forward, IntegerDecoder) and torch.get_num_threads() > 1:
        limit(1)
