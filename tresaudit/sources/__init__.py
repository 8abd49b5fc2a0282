"""Where records come from. Every source yields Arrow batches in `schema.RECORD`."""
