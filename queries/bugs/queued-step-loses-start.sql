/*
symptom = "A step of `srun --async` that has to wait for its turn never gets a Start, and so has an Elapsed of 0."
spoils = "steps"
charge = "None: the job's own record is right."
workaround = "Take times from the job's record."
first_affected = "26.05.0"
introduced_by = ["fc96c27e5a"]
caveat = "Seen on a running 26.05.3. The commit is deduced from the source: the row that it stores early keeps a Start of 0."
exposed = "Clusters on which jobs can have a stepmgr, which `srun --async` needs."
settings = { PrologFlags = "contain" }
*/
