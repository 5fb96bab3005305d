"""From a correlator to its spectrum. All of it takes arrays and returns arrays."""
