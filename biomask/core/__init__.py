"""What every other part builds on: sequences, regions, files, threads and errors."""
