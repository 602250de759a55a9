"""A language model as transformers runs it, with no cache of cards and no grammar."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from skillyard_server.models.hub import model_folder

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class BareModel:
    def __init__(self, name: str, device: torch.device, dtype: torch.dtype) -> None:
        folder = model_folder(name)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, padding_side="left")
        self._model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)
        self._model.to(device)
        self.tokens = 0
        """Read and written so far."""

    def answer(self, messages: Sequence[str], fewest: int, most: int) -> list[str]:
        chats = [[{"role": "user", "content": message}] for message in messages]
        inputs = self._tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt", return_dict=True
        ).to(self._model.device)
        output = self._model.generate(
            **inputs, do_sample=False, min_new_tokens=fewest, max_new_tokens=most
        )
        written = output[:, inputs["input_ids"].shape[1] :]
        self.tokens += int(inputs["attention_mask"].sum()) + written.numel()
        return list(self._tokenizer.batch_decode(written, skip_special_tokens=True))
