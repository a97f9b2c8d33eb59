"""Host-side training, quantization and export."""
