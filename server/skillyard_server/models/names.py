"""Each profile's models."""

CPU_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GPU_ENCODER = "Qwen/Qwen3-Embedding-0.6B"
GPU_MODEL = "Qwen/Qwen2.5-14B-Instruct-GPTQ-Int4"
FOUR_BITS = ":4bit"  # After a hub name, for a checkpoint that is made from it on first use.
