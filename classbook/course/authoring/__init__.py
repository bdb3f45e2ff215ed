"""An instructor's folder: reading it, recording its checks, and verifying its marks."""
