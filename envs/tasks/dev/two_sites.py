from envs.tasks.changes import added
from envs.tasks.task import Terms
from envs.tasks.templates import template


@template(
    "forum+shop",
    (
        "Someone on the forum had sore knees going downhill. Put what Mei "
        "recommended in my cart at the shop",
        "Sore knees going downhill",
        "Trekking Poles",
    ),
    (
        "My coffee is bitter too. See what cured it for Mei and add one to my shop basket",
        "Bitter coffee",
        "Burr Coffee Grinder",
    ),
    (
        "Find what Grace told the member who was cold at night to get, "
        "and put one in my shopping cart",
        "Cold at night in a good bag",
        "Inflatable Sleeping Pad",
    ),
    (
        "There's a tip here about dry chicken. Add the gadget it mentions to my cart in the store",
        "Chicken always comes out dry",
        "Instant-Read Thermometer",
    ),
)
def buy_recommended(topic: str, product: str) -> Terms:
    return Terms([added("basket_line", product=product, quantity=1)])
