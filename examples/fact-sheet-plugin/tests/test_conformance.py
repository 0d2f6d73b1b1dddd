from synthyard.testing import ProviderConformance


class TestFactSheet(ProviderConformance):
    provider_id = "fact-sheet"
