"""Files in, arrays out: tables, text corpora, the course's data sets and their stand-ins."""
