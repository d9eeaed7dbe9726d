"""A study as the one JSON document that `--json` prints."""

from typing import Any

from uncheese.report import maps, summary
from uncheese.report.code import CodeReport
from uncheese.results import Finding, Region
from uncheese.study.finding_files import as_document
from uncheese.study.study import Study

_OF_A_MAP = {"overall", "rankings", "pairs", "importance", "estimated_share"}


def study_document(study: Study) -> dict[str, Any]:
    def with_file(subject: Finding | Region) -> dict[str, Any]:
        return as_document(subject) | {"file": str(study.file_of(subject))}

    status, results = study.status, study.results
    document: dict[str, Any] = {
        "study": str(study.folder),
        "state": status.state,
        "stop_reason": status.stop_reason,
        "runs": status.runs,
        "steps": status.steps,
        "starts": status.starts,
        "seconds": round(status.seconds, 2),
        "parts": [each.model_dump() for each in results.parts],
        **status.tally.model_dump(exclude={"runs"}),
        "noise": study.info.noise,
        "findings": [with_file(finding) for finding in results.findings],
        "silenced": [as_document(finding) for finding in results.silenced],
    }
    if study.spec.verb == "map":
        document["regions"] = [with_file(region) for region in results.regions]
        document["leads"] = [as_document(lead) for lead in results.region_leads]
        document["recommended"] = [with_file(setting) for setting in results.recommended]
        document |= results.model_dump(mode="json", include=_OF_A_MAP, exclude_none=True)
        document |= {"unseen_share": results.unseen_share, "share": results.share}
        document["effects"] = maps.effects(study)
    else:
        document["leads"] = [as_document(lead) for lead in results.leads]
        if study.scenario.goal.number and study.spec.verb == "hunt":
            baseline = results.baseline
            document["baseline"] = baseline and baseline.model_dump(exclude_none=True)
        document["gains"] = [gain.model_dump(exclude_defaults=True) for gain in results.gains]
        document["policies_tried"] = results.policies_tried
        document["coverage"] = results.coverage and results.coverage.model_dump(mode="json")
        document |= code.document() if (code := CodeReport.of(study)) else {"code": None}
    if study.spec.verb == "scan":
        document |= {"reached": results.reached, "routes": list(map(with_file, results.routes))}
        document |= results.scan_effort.model_dump() if results.scan_effort else {}
    return document | {"notes": summary.caveats(study)}
