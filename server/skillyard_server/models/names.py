"""Each profile's models."""

CPU_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GPU_ENCODER = "Qwen/Qwen3-Embedding-0.6B"
GPU_MODEL = "Qwen/Qwen2.5-14B-Instruct-GPTQ-Int4"
