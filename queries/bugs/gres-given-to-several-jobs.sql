/*
symptom = "The same GRES is allocated to several jobs at once."
spoils = "charge"
charge = "Too high in sum: a node is charged for more than it has."
workaround = "None is known."
first_affected = "25.05.0"
fixed = ["25.05.1"]
introduced_by = ["5fd5a64637"]
fixed_by = ["6c28b6d7d3"]
exposed = "Clusters with any GRES."
hardware = "gres"
*/
