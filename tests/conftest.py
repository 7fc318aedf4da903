from aura_services.runtime.collector import tune_collector


def pytest_collection_finish():
    """Every module is loaded by now, and scanning them for garbage would slow each test."""
    tune_collector()
