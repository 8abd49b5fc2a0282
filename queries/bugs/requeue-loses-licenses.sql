/*
symptom = "A requeued job runs without its licences: they are in ReqTRES but not in AllocTRES."
spoils = "charge"
charge = "Too low, where licences are charged."
workaround = "Charge the later run for the licences in its ReqTRES."
first_affected = "25.05.0"
fixed = ["25.11.7"]
introduced_by = ["cc38f51320"]
fixed_by = ["b21ca1ac02"]
caveat = "The symptom in the records is deduced from the fix."
exposed = "Clusters that track licences and requeue jobs."
settings = { AccountingStorageTRES = "license/" }
*/
