from firstread.core.outages import is_outage, retry_during_outage

patiently = retry_during_outage
__all__ = ["is_outage", "patiently"]
