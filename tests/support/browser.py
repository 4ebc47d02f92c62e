"""A headless Chromium that stays off the network."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
         "disable-component-update", "disable-sync", "window-size=1400,900"]


def start_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in FLAGS + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument("--" + flag)
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
