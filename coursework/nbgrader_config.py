"""nbgrader's settings for this course. Run nbgrader in this folder; see docs/teaching.md."""

from nbgrader import preprocessors

from kernellab.exercises.marking import nbgrader_steps

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "kernellab"
c.Execute.timeout = 60

c.Autograde.pre_convert_hook = nbgrader_steps.expect_released_name
c.Autograde.exporter_class = nbgrader_steps.SubmissionReader
c.Autograde.sanitize_preprocessors = [
    nbgrader_steps.RestoreTests,
    preprocessors.OverwriteKernelspec,
    preprocessors.OverwriteCells,
    preprocessors.CheckCellMetadata,
]
c.Autograde.autograde_preprocessors = [
    nbgrader_steps.Execute,
    preprocessors.SaveAutoGrades,
    preprocessors.AssignLatePenalties,
    preprocessors.CheckCellMetadata,
]
