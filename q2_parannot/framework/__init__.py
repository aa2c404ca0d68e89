"""What the analyses share on the QIIME 2 side: formats, registration and scatter-gather."""
