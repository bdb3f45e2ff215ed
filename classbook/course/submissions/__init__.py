"""From a download and a roster to who handed in what."""
