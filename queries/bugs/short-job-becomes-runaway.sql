/*
symptom = "The end of a very short job reaches the database before its start and is lost, so the job stays open."
spoils = "charge"
charge = "Too high: the job is charged until someone closes it."
workaround = "Close such jobs with `sacctmgr show runawayjobs`."
first_affected = "24.11.0"
fixed = ["25.11.5"]
fixed_by = ["f5c290e39a", "0e795d9fbc"]
caveat = "The fix blames the ids (SLUIDs) that came with 24.11, and names no commit."
exposed = "Every cluster."
*/
