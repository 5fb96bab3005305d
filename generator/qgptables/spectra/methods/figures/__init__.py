"""What is read off a spectrum or a correlator, and reported."""
