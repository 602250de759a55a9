"""What speakers did and said about answers, as labelled rows."""
