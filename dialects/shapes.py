"""What a text must look like to hold a value of a type, as ECMA-262 patterns.

Every engine's own cast lets through something else (`1.5` as an integer, `today` as a date), so the shape is
tested first. Whether the day exists in its month is left to the cast.
"""

_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?"

INTEGER = "^[+-]?[0-9]+$"
INTEGER_OF_38_DIGITS = "^[+-]?0*[0-9]{1,38}$"  # As wide as every engine can hold.
NUMBER = r"^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?$"
SERIALIZED_NUMBER = f"{NUMBER}|^-?(nan|inf)$"
DATE = f"^{_DATE}$"
TIME = f"^{_TIME}$"
LOCAL_TIMESTAMP = f"^{_DATE}([T ]{_TIME})?$"
ZONED_TIMESTAMP = f"^{_DATE}[T ]{_TIME}(Z|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)$"
