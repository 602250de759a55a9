"""Approvals and jobs in words. No card stands behind them, and the executor is always asked."""
