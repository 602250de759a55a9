"""Who a caller is, and which skills they may use."""
