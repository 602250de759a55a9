"""A 4-bit model on a CPU, with products in integers."""
