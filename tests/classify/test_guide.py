import pandas as pd


def test_the_guide_leads_from_a_table_to_a_ranked_and_explained_list(
    tmp_path, pdf_text, run_examples
):
    printed = run_examples("own-data.md", tmp_path)
    assert (
        "For a precision of 60%, 'yes' is predicted above" in printed and "Against old" in printed
    )
    assert "Evaluation of customers.csv" in pdf_text(tmp_path / "report.pdf")

    calls = pd.read_excel(tmp_path / "calls.xlsx", engine="calamine", dtype={"customer_id": str})
    assert calls.customer_id.equals(pd.read_csv(tmp_path / "open.csv", dtype=str).customer_id)
    top = calls.nlargest(40, "p(yes)")
    assert (top.leaving == "yes").all() and (calls.leaving == "yes").sum() == 40
    assert top.customer_id.iloc[0] in printed
    assert set(top.reason_1.str.split().str[0]) <= {"support_calls", "contract", "tenure"}


def test_the_page_on_leaks_shows_both_figures(tmp_path, run_examples):
    printed = " ".join(run_examples("leaks-and-drift.md", tmp_path).split())
    assert "for a new 'patient_id'" in printed and "for a known 'patient_id'" in printed
