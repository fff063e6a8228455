"""`venire doctor`: finds what is wrong with a cluster, or with one folder of it, and changes nothing."""
