"""Records and rollouts as tables, and as transcripts for fine-tuning. It imports pyarrow only when used."""
